export const CITATIONS = {
  seo2015:
    'Seo S et al. Comparative assessment of parametric neuroreceptor mapping approaches based on the simplified reference tissue model using [11C]ABP688 PET. J Cereb Blood Flow Metab 2015.',
  logan2011:
    'Logan J et al. The use of alternative forms of graphical analysis to balance bias and precision in PET images. J Cereb Blood Flow Metab 2011.',
  lammertsma1996:
    'Lammertsma AA, Hume SP. Simplified reference tissue model for PET receptor studies. Neuroimage 1996.',
  gunn1997:
    'Gunn RN et al. Parametric imaging of ligand-receptor binding in PET using a simplified reference region model. Neuroimage 1997.',
  wu2002:
    'Wu Y, Carson RE. Noise reduction in the simplified reference tissue model for neuroreceptor functional imaging. J Cereb Blood Flow Metab 2002.',
  ichise2002:
    'Ichise M et al. Strategies to improve neuroreceptor parameter estimation by linear regression analysis. J Cereb Blood Flow Metab 2002.',
  ichise2003:
    'Ichise M et al. Linearized reference tissue parametric imaging methods: application to [11C]DASB positron emission tomography studies of the serotonin transporter in human brain. J Cereb Blood Flow Metab 2003.',
  zhou2003:
    'Zhou Y et al. Linear regression with spatial constraint to generate parametric images of ligand-receptor dynamic PET studies with a simplified reference tissue model. Neuroimage 2003.',
  patlak1985:
    'Patlak CS, Blasberg RG. Graphical evaluation of blood-to-brain transfer constants from multiple-time uptake data. Generalizations. J Cereb Blood Flow Metab 1985.',
  boellaard2015:
    'Boellaard R et al. FDG PET/CT: EANM procedure guidelines for tumour imaging: version 2.0. Eur J Nucl Med Mol Imaging 2015.',
  phelps1979:
    'Phelps ME et al. Tomographic measurement of local cerebral glucose metabolic rate in humans with (F-18)2-fluoro-2-deoxy-D-glucose: validation of method. Ann Neurol 1979.',
  innis2007:
    'Innis RB et al. Consensus nomenclature for in vivo imaging of reversibly binding radioligands. J Cereb Blood Flow Metab 2007.',
};
